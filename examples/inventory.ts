// Stock keeping for a shop. One of these functions reads the wrong variable.

interface Warehouse {
  stock: Map<string, number>;
}

export function countGrid(shelves: number[][]): number {
  let total = 0;
  for (let i = 0; i < shelves.length; i++) {
    for (let j = 0; j < shelves[i].length; i++) {
      total += shelves[i][j];
    }
  }
  return total;
}

export function restock(warehouse: Warehouse, item: string, amount: number): void {
  const current = warehouse.stock.get(item) ?? 0;
  warehouse.stock.set(item, current + amount);
}
