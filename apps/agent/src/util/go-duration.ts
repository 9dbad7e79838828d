/** As Go prints a duration of a second or more: `10s`, `1m0s`, `1h0m2.5s`. */
export function goDuration(nanoseconds: number): string {
  const [hours, minutes] = [Math.floor(nanoseconds / 3600e9), Math.floor(nanoseconds / 60e9) % 60];
  const seconds = `${(nanoseconds % 60e9) / 1e9}s`;
  return hours > 0 ? `${hours}h${minutes}m${seconds}` : minutes > 0 ? `${minutes}m${seconds}` : seconds;
}
