import { ReportContext } from './context';
import { json } from './json';
import { Report } from './report';
import { text } from './text';

export type { ReportContext } from './context';

/** Each format by its name on the command line. The output ends with a newline. */
export const FORMATS: Record<string, (report: Report, context: ReportContext) => string> = { text, json };
