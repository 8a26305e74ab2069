import "./styles/index.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";
import { Toaster } from "sonner";

import { queryClient } from "./api/cache";
import { router } from "./shell/router";
import { applyTheme, storedTheme } from "./shell/theme";

applyTheme(storedTheme());

createRoot(document.getElementById("root") ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
      <Toaster position="bottom-center" toastOptions={{ className: "toast" }} />
    </QueryClientProvider>
  </StrictMode>,
);
