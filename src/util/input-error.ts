/** Input or options that cannot be used. The message names the file or option and the cause. */
export class InputError extends Error {}
