/** How many of some resources of one stack CloudFormation works on together, given what each waits for. */
import { Resource } from './resource';
import { groupBy, mapDefined, maxBy } from '../util/collections';
import { stronglyConnected } from '../util/components';
import { stringsIn } from '../util/json';

/** The most that can begin in one moment: those that wait for the same number of the others. */
export function widestWave(resources: readonly Resource[]): Resource[] {
  const waves = new Map<Resource, number>();
  for (const [resource, before] of predecessorsAmong(resources)) {
    waves.set(resource, before.reduce((wave, one) => Math.max(wave, (waves.get(one) ?? 0) + 1), 0));
  }
  return maxBy([...groupBy(resources, (resource) => waves.get(resource)).values()], (wave) => wave.length)!;
}

/** A bound on how many are under way, however long each takes: the chains that they form, in which each waits for the last. */
export function mostUnderWay(resources: readonly Resource[]): number {
  const predecessors = predecessorsAmong(resources);
  const ends = new Set<Resource>();
  for (const [resource, before] of predecessors) {
    const earlier = new Set(before);
    for (const one of earlier) {
      if (ends.delete(one)) break;
      predecessors.get(one)!.forEach((next) => earlier.add(next));
    }
    ends.add(resource);
  }
  return ends.size;
}

/** Each after those that it waits for, with the nearest of them. It may wait through other resources. */
function predecessorsAmong(resources: readonly Resource[]): Map<Resource, Resource[]> {
  const counted = new Set(resources);
  const dependencies = new Map<Resource, Resource[]>();
  const dependenciesOf = (resource: Resource) => {
    const names = stringsIn([resource.raw.DependsOn ?? null, resource.raw.Properties ?? null]);
    dependencies.set(resource, mapDefined(names, (name) => resource.stack.resources.get(name)));
    return dependencies.get(resource)!;
  };
  const nearest = new Map<Resource, Resource[]>();
  for (const resource of stronglyConnected(resources, dependenciesOf).flat()) {
    nearest.set(resource, [...new Set(dependencies.get(resource)!.flatMap((one) => (counted.has(one) ? one : nearest.get(one) ?? [])))]);
  }
  return new Map([...nearest].filter(([resource]) => counted.has(resource)));
}
