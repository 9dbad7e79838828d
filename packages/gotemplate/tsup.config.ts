import { library } from "@cgwarden/config/tsup";

export default library({ entry: ["src/index.ts"] });
