export function money(
  { amount, currency }: { amount: number; currency: string },
  style: Intl.NumberFormatOptions = {},
): string {
  // `Intl` throws on anything but a three-letter code, and the agent can send any name.
  if (!/^[a-z]{3}$/i.test(currency)) return `${amount.toFixed(2)} ${currency}`;
  return amount.toLocaleString(undefined, { style: "currency", currency, ...style });
}
