// ci: v2 v1
// nomad: 1.11.3
// timeout: 1200
import "@cgwarden/vm/guest";
import { testStockCli } from "../../test/api/stock-cli.ts";

testStockCli({ cgroups: true });
