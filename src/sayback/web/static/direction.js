// Which way a text runs. A browser goes by its first letter, which is often that of a name in another script.

const LETTER = /\p{L}/gu;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

// The direction of most of the text's letters, apart from its markup and from the `values` that it quotes.
export function directionOf(text, values = []) {
  if (!RIGHT_TO_LEFT.test(text)) return "ltr";
  const plain = text.replace(/<[^<>]*>|&\w+;/g, " ");
  const own = values.filter((value) => value.length > 1).reduce((rest, value) => rest.replaceAll(value, " "), plain);
  const letters = own.match(LETTER) ?? plain.match(LETTER) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}
