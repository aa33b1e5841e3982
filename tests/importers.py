"""Small importers that follow each shop's published rules for a product CSV, with its ways of losing data.

Each takes the shop as the rows of its export, and returns the rows that it would export after importing the files.
"""

import csv
import re


class Refused(Exception):
    pass


def read_csv(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [{name: cell or "" for name, cell in row.items()} for row in csv.DictReader(file, delimiter=separator)]


def import_into_shopify(shop, *paths, limit=15_000_000):
    """Overwrite products with matching handles.

    A column that is present overwrites, even with a blank, and an absent one stays. With no status a product becomes
    active. A variant stays only if a row has its option values. A linked option needs its metafield.
    """
    shop = [dict(row) for row in shop]
    handle = next(name for name in ("Handle", "URL handle") if name in shop[0])
    values = [name for name in shop[0] if re.fullmatch(r"(?i)option\d value", name)]
    for path in paths:
        if path.stat().st_size > limit:
            raise Refused("the file is too large")
        lines = read_csv(path)
        for key in dict.fromkeys(line[handle] for line in lines):
            own, rows = ([row for row in table if row[handle] == key] for table in (lines, shop))
            if not own[0].get("Title") or not all(line.get(values[0]) for line in own):
                raise Refused("a title and product options input are required")
            linked = [cell for name, cell in own[0].items() if name.endswith("Linked To") and cell]
            if not all(any(key in name for name in own[0]) for key in linked):
                raise Refused("a linked metafield is missing")
            product = next(row for row in rows if row["Title"])
            product |= {"Status": "active"} | {name: cell for name, cell in own[0].items() if name not in values}
            named = [[line.get(name, "") for name in values] for line in own]
            for row in rows:
                if row[values[0]] and [row[name] for name in values] not in named:
                    shop.remove(row)
    return shop


def import_translations_into_shopify(translations, path):
    """`translations` are the rows of their export. A row is found by its resource, field, locale and market."""
    translations, keys = [dict(row) for row in translations], ("Type", "Identification", "Field", "Locale", "Market")
    for line in read_csv(path):
        if list(line) != list(translations[0]):
            raise Refused("the columns are not those of the export")
        (row,) = (row for row in translations if all(row[key] == line[key] for key in keys))
        row["Translated content"] = line["Translated content"]
    return translations


def import_into_magento(shop, path):
    """Add/Update, as in 2.3.0. A row sets the values of its store view, a blank changes nothing, and a file without
    `url_key` erases it. `additional_attributes` sets the attributes that it names."""
    shop = [dict(row) for row in shop]
    for line in read_csv(path):
        view = line.get("store_view_code", "")
        if not any(row["sku"] == line["sku"] for row in shop):
            raise Refused("a new product needs a type and an attribute set")
        if not any(row["sku"] == line["sku"] and row["store_view_code"] == view for row in shop):
            shop.append(dict.fromkeys(shop[0], "") | {"sku": line["sku"], "store_view_code": view})
        (row,) = (row for row in shop if row["sku"] == line["sku"] and row["store_view_code"] == view)
        if packed := line.pop("additional_attributes", ""):
            pairs = magento_attributes(row["additional_attributes"]) | magento_attributes(packed)
            row["additional_attributes"] = ",".join(map("=".join, pairs.items()))
        row |= {name: cell for name, cell in line.items() if cell}
        if "url_key" in row and "url_key" not in line:
            row["url_key"] = ""
    return shop


def magento_attributes(packed):
    """A part between commas starts an attribute if it has an equals sign."""
    return dict(pair.split("=", 1) for pair in re.split(r",(?=[^,]*=)", packed) if pair)


def import_into_woocommerce(shop, path):
    """Update existing products, found by ID or else by SKU. Every column that is present overwrites.

    A row that names any attribute replaces all of its product's, and their defaults. One that lacks the column
    `visible` becomes visible, and without `global` it is no longer global.
    """
    shop = [dict(row) for row in shop]
    for line in read_csv(path):
        key = "ID" if line.get("ID") else "SKU"
        (row,) = (row for row in shop if row[key] == line[key])
        attributes = {name: line.pop(name) for name in list(line) if name.startswith("Attribute ")}
        if named := [name.removesuffix("name") for name, cell in attributes.items() if cell and name.endswith("name")]:
            line |= {name: "" for name in row if name.startswith("Attribute ")}
            line |= {f"{each}{part}": cell for each in named for part, cell in (("visible", "1"), ("global", "0"))}
            line |= {name: cell for name, cell in attributes.items() if name.startswith(tuple(named))}
        for name, cell in line.items():  # as the exporter guards it. Only a cell's first guard is taken off
            if "value(s)" in name and re.search(r", '[=+\-@]", cell):
                raise Refused("an apostrophe would become part of a value")
            row[name] = re.sub(r"(?:^|(?<=, ))(?=[=+\-@])" if "value(s)" in name else r"^(?=[=+\-@])", "'", cell)
    return shop


def import_into_akeneo(shop, path):
    """Products are found by their identifier, and every column that is present overwrites."""
    shop = [dict(row) for row in shop]
    for line in read_csv(path, ";"):
        (row,) = (row for row in shop if row["sku"] == line["sku"])
        row |= {"enabled": "1"} | line
    return shop
