// What runs on each of the journal's threads. It loads none of the readers, so it starts soon and stays small.
export { doJob as default } from '../journal/jobs.js';
