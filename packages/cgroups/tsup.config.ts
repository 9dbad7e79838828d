import { library } from "@cgwarden/config/tsup";

export default library({
  entry: { index: "src/index.ts", contract: "src/contract.ts", testing: "src/testing.ts" },
});
