export const standardFunctions = {};
