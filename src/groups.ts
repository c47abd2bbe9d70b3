export type Group<Item> = [Item, ...Item[]]

export function groupBy<Item, Key = string>(
  items: readonly Item[],
  keysOf: (item: Item) => Key | Key[],
): Map<Key, Group<Item>> {
  const groups = new Map<Key, Group<Item>>()
  for (const item of items) {
    for (const key of [keysOf(item)].flat() as Key[]) {
      if (groups.has(key)) groups.get(key)?.push(item)
      else groups.set(key, [item])
    }
  }
  return groups
}

export function mapGroups<Items, Value>(
  groups: Map<string, Items>,
  map: (items: Items, key: string) => Value,
): Record<string, Value> {
  return Object.fromEntries([...groups].map(([key, items]) => [key, map(items, key)]))
}
