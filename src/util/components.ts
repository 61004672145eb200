/**
 * The strongly connected components that can be reached from `roots`, each after all those that it leads to.
 * A component starts with the node by which it is first entered. Tarjan's algorithm, without recursion.
 */
export function stronglyConnected<T>(roots: Iterable<T>, successorsOf: (node: T) => readonly T[]): T[][] {
  interface Visit { node: T; index: number; low: number; successors: readonly T[]; cursor: number; position: number }
  const components: T[][] = [];
  const visits = new Map<T, Visit>();
  const open: T[] = [];
  const path: Visit[] = [];
  const enter = (node: T) => {
    const visit = { node, index: visits.size, low: visits.size, successors: successorsOf(node), cursor: 0, position: open.push(node) - 1 };
    visits.set(node, visit);
    path.push(visit);
  };

  for (const root of roots) {
    if (!visits.has(root)) enter(root);
    while (path.length > 0) {
      const visit = path[path.length - 1];
      if (visit.cursor < visit.successors.length) {
        const successor = visit.successors[visit.cursor++];
        const seen = visits.get(successor);
        if (seen) visit.low = Math.min(visit.low, seen.index);
        else enter(successor);
        continue;
      }
      path.pop();
      if (visit.low === visit.index) {
        const component = open.splice(visit.position);
        for (const node of component) visits.get(node)!.index = Infinity;
        components.push(component);
      } else {
        path[path.length - 1].low = Math.min(path[path.length - 1].low, visit.low);
      }
    }
  }
  return components;
}
