export default {
  base: "./",
  // The development server would move the package's scripts away from its worker and its modules.
  optimizeDeps: { exclude: ["permutant"] },
};
