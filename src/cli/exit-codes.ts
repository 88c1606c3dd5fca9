export const EXIT_CODES = { success: 0, failure: 1, invalidInput: 2 } as const;
