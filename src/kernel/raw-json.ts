/** Adds a last field, whose value is JSON text already, to the JSON of an object that has fields. */
export function withRawField(objectJson: string, name: string, valueJson: string): string {
  return `${openAtField(objectJson, name)}${valueJson}}`;
}

/** The same up to the colon, for a caller that writes the rest. The name is not escaped. */
export function openAtField(objectJson: string, name: string): string {
  return `${objectJson.slice(0, -1)},"${name}":`;
}
