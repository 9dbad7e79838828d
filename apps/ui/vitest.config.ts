export { default } from "@cgwarden/config/vitest";
