import { defineConfig } from "vitest/config";

// Workspace packages resolve to their source, so a package's tests need no build first.
export default defineConfig({
  ssr: { resolve: { conditions: ["@cgwarden/source"] } },
  test: {
    include: ["{src,test}/**/*.test.ts"],
    testTimeout: 30_000,
    hookTimeout: 60_000,
    // No test may find a container engine, a Consul, a Vault or a CNI plugin of this machine's.
    env: {
      DOCKER_HOST: "unix:///nonexistent/docker.sock",
      CONTAINER_HOST: "unix:///nonexistent/podman.sock",
      CONSUL_HTTP_ADDR: "unix:///nonexistent/consul.sock",
      VAULT_ADDR: "unix:///nonexistent/vault.sock",
      CNI_PATH: "/nonexistent",
    },
  },
});
