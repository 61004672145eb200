import { Resource } from './resource';
import { groupBy, mapDefined, maxBy } from '../util/collections';
import { stronglyConnected } from '../util/components';
import { stringsIn } from '../util/json';

/** Of some resources of one stack, the most that CloudFormation creates together: those that wait for the same number of the others. */
export function widestWave(resources: readonly Resource[]): Resource[] {
  const [{ stack }] = resources;
  const counted = new Set(resources);
  const dependencies = new Map<Resource, Resource[]>();
  const dependenciesOf = (resource: Resource) => {
    const names = stringsIn([resource.raw.DependsOn ?? null, resource.raw.Properties ?? null]);
    dependencies.set(resource, mapDefined(names, (name) => stack.resources.get(name)));
    return dependencies.get(resource)!;
  };
  const waves = new Map<Resource, number>();
  for (const resource of stronglyConnected(resources, dependenciesOf).flat()) {
    const after = (before: Resource) => (waves.get(before) ?? 0) + Number(counted.has(before));
    waves.set(resource, dependencies.get(resource)!.reduce((wave, before) => Math.max(wave, after(before)), 0));
  }
  return maxBy([...groupBy(resources, (resource) => waves.get(resource)).values()], (wave) => wave.length)!;
}
