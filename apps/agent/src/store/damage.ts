/** Completes the sentence "The store is damaged: ...". */
export class Damage extends Error {}
