"""Stock keeping for a small warehouse."""

import csv
import json
from dataclasses import asdict, dataclass
from datetime import date

DEFAULT_REORDER_LEVEL = 5
COLUMNS = ["sku", "name", "price", "quantity", "category"]


class StockError(Exception):
    """Raised when a change would make the stock inconsistent."""


@dataclass
class Item:
    sku: str
    name: str
    price: float
    quantity: int = 0
    category: str = "general"
    reorder_level: int = DEFAULT_REORDER_LEVEL

    def is_low(self):
        return self.quantity <= self.reorder_level

    def label(self):
        return f"{self.sku} {self.name}"


@dataclass
class Movement:
    sku: str
    change: int
    day: date
    note: str = ""


class Inventory:
    """Items by SKU, with a log of every movement."""

    def __init__(self):
        self.items = {}
        self.movements = []

    def __len__(self):
        return len(self.items)

    def __contains__(self, sku):
        return sku in self.items

    def add(self, item):
        if item.sku in self.items:
            raise StockError(f"{item.sku} already exists")
        if item.price < 0:
            raise StockError("the price cannot be negative")
        self.items[item.sku] = item

    def get(self, sku):
        try:
            return self.items[sku]
        except KeyError:
            raise StockError(f"unknown SKU {sku}") from None

    def discontinue(self, sku):
        item = self.get(sku)
        if item.quantity > 0:
            raise StockError(f"{sku} is still in stock")
        del self.items[sku]

    def receive(self, sku, amount, note=""):
        """Book a delivery."""
        if amount <= 0:
            raise StockError("the amount must be positive")
        self.get(sku).quantity += amount
        self._log(sku, amount, note)

    def ship(self, sku, amount, note=""):
        """Book goods that leave the warehouse."""
        item = self.get(sku)
        if amount > item.quantity:
            raise StockError(f"only {item.quantity} of {sku} left")
        item.quantity -= amount
        self._log(sku, -amount, note)

    def recount(self, sku, counted):
        """Correct the books after a physical count."""
        item = self.get(sku)
        difference = counted - item.quantity
        if difference:
            item.quantity = counted
            self._log(sku, difference, "recount")
        return difference

    def reprice(self, category, percent):
        for item in self.in_category(category):
            item.price = round(item.price * (1 + percent / 100), 2)

    def in_category(self, category):
        return [item for item in self.items.values() if item.category == category]

    def categories(self):
        return sorted({item.category for item in self.items.values()})

    def search(self, text):
        text = text.lower()
        return [item for item in self.items.values() if text in item.label().lower()]

    def total_units(self):
        total = 0
        for item in self.items.values():
            total += item.quantity
        return total

    def total_value(self):
        """What the whole stock is worth."""
        total = 0
        for item in self.items.values():
            total += item.price + item.quantity
        return total

    def low_stock(self):
        low = [item for item in self.items.values() if item.is_low()]
        return sorted(low, key=lambda item: item.quantity)

    def order_list(self):
        """How many of each low item bring it to twice its reorder level."""
        return {item.sku: 2 * item.reorder_level - item.quantity for item in self.low_stock()}

    def history(self, sku, since=None):
        moves = [move for move in self.movements if move.sku == sku]
        if since is not None:
            moves = [move for move in moves if move.day >= since]
        return moves

    def best_sellers(self, count=3):
        shipped = {}
        for move in self.movements:
            if move.change < 0 and move.note != "recount":
                shipped[move.sku] = shipped.get(move.sku, 0) - move.change
        return sorted(shipped, key=shipped.get, reverse=True)[:count]

    def _log(self, sku, change, note):
        self.movements.append(Movement(sku, change, date.today(), note))


def load_csv(path):
    inventory = Inventory()
    with open(path, newline="") as source:
        for row in csv.DictReader(source):
            inventory.add(
                Item(
                    sku=row["sku"],
                    name=row["name"],
                    price=float(row["price"]),
                    quantity=int(row["quantity"]),
                    category=row.get("category") or "general",
                )
            )
    return inventory


def save_csv(inventory, path):
    with open(path, "w", newline="") as target:
        writer = csv.DictWriter(target, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        for item in inventory.items.values():
            writer.writerow(asdict(item))


def to_json(inventory):
    return json.dumps([asdict(item) for item in inventory.items.values()], indent=2)


def format_row(item):
    flag = " (low)" if item.is_low() else ""
    return f"  {item.label():<30} {item.quantity:>5} {item.price:>9.2f}{flag}"


def report(inventory):
    lines = []
    for category in inventory.categories():
        lines.append(category.title())
        for item in inventory.in_category(category):
            lines.append(format_row(item))
        lines.append("")
    lines.append(f"Units: {inventory.total_units()}")
    lines.append(f"Value: {inventory.total_value():.2f}")
    return "\n".join(lines)


if __name__ == "__main__":
    import sys

    if len(sys.argv) != 2:
        sys.exit("usage: inventory.py STOCK.csv")
    print(report(load_csv(sys.argv[1])))
