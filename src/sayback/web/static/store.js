// What outlives a reload: files and the work on them in IndexedDB, and each form's state in the tab's own storage.
// A key is an array, and whatever starts with the same parts can be read or removed together.

const STORE = "desk";
let opening;

export const warnUnstored = () => (document.getElementById("unstored").hidden = false);

const settled = (request, event) =>
  new Promise((resolve, reject) => {
    request.addEventListener(event, () => resolve(request.result));
    for (const failure of ["error", "abort"]) request.addEventListener(failure, () => reject(request.error));
  });

function open() {
  const request = indexedDB.open("sayback", 1);
  request.addEventListener("upgradeneeded", () => request.result.createObjectStore(STORE));
  return settled(request, "success");
}

// Without storage the desk still works, and says that a reload would lose the work.
async function transact(mode, work) {
  try {
    const transaction = (await (opening ??= open())).transaction(STORE, mode);
    const request = work(transaction.objectStore(STORE));
    await settled(transaction, "complete");
    return request?.result;
  } catch {
    warnUnstored();
  }
}

const under = (key) => IDBKeyRange.bound(key, [...key, []]);

export const load = async (key) => (await transact("readonly", (store) => store.getAll(under(key)))) ?? [];

export const save = (entries) =>
  transact("readwrite", (store) => entries.forEach(([key, value]) => store.put(value, key)));

export const remove = (keys) => transact("readwrite", (store) => keys.forEach((key) => store.delete(under(key))));

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    warnUnstored();
  }
}
