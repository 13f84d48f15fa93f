/** Vite copies the file into the built page, and gives its address. */
declare module '*?url' {
  const address: string;
  export default address;
}
