import { ReportContext } from './context';
import { html } from './html';
import { json } from './json';
import { junit } from './junit';
import { markdown } from './markdown';
import { Report } from './report';
import { sarif } from './sarif';
import { text } from './text';

export type { ReportContext } from './context';

/** Each format by its name on the command line. The output ends with a newline. */
export const FORMATS: Record<string, (report: Report, context: ReportContext) => string> = { text, json, sarif, junit, markdown, html };
