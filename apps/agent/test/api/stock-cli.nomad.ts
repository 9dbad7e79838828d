// nomad: 1.11.3
import { testStockCli } from "./stock-cli.ts";

testStockCli({ cgroups: false });
