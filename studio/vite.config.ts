import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // `vite preview` uses the same proxy.
  server: { host: "127.0.0.1", proxy: { "/api": { target: process.env.ASSAY_SERVER ?? "http://127.0.0.1:8080" } } },
  // The Content-Security-Policy allows no `data:` fonts.
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 700 },
});
