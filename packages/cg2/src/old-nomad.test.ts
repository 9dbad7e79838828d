import { describeMigration } from "@cgwarden/trees/migration";
import { cg2 } from "./index.ts";

describeMigration(cg2, 2);
