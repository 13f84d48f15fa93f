/** Bursts of a gliding voice with two formants, which Silero takes for speech. */
export function voiceAt(seconds) {
  const phase = 2 * Math.PI * 120 * seconds + 12 * Math.sin(9 * seconds);
  let sum = 0;
  for (let k = 1; k < 25; k++)
    sum +=
      Math.sin(k * phase) *
      (Math.exp(-((k - 5 - 2 * Math.sin(14 * seconds)) ** 2) / 4) +
        0.4 * Math.exp(-((k - 11) ** 2) / 6));
  return 0.2 * sum * Math.max(Math.sin(5 * seconds - 1), 0);
}
