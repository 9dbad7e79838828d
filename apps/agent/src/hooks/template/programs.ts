import { FunctionError, type Functions, type Template as Parsed, variadic } from "@cgwarden/gotemplate";
import type { Template } from "@cgwarden/jobspec";
import { UserError } from "../../model/errors.ts";
import { parseChecked } from "./check.ts";
import { loadFunctions } from "./functions/index.ts";
import { dataFunctions } from "./sources/all.ts";
import type { Rendering } from "./sources/source.ts";

/** A parsed template, with those of its functions that are the same for every task. */
export class Program {
  readonly #parsed: Parsed;
  readonly #denied: Functions;
  readonly #pure: Promise<Functions>;

  constructor(parsed: Parsed, denied: RegExp) {
    const names = [...parsed.functions.keys()];
    const refuse = variadic([], "any", () => {
      throw new FunctionError("it is disabled by function_denylist in the agent's client.template block");
    });
    this.#parsed = parsed;
    this.#denied = Object.fromEntries(names.filter((name) => denied.test(name)).map((name) => [name, refuse]));
    this.#pure = loadFunctions(names);
  }

  /** Resolves with what renders it, once its functions are loaded. */
  async ready(): Promise<(rendering: Rendering, block: Template) => string> {
    const pure = await this.#pure;
    return (rendering, { ErrMissingKey }) => {
      const data = dataFunctions(rendering);
      const named = [...this.#parsed.functions.keys()].map((name) => [
        name,
        this.#denied[name] ?? data[name] ?? pure[name],
      ]);
      const missingKey = ErrMissingKey ? "error" : "zero";
      return this.#parsed.render(undefined, { functions: Object.fromEntries(named), missingKey });
    };
  }
}

/** Parses each text once, for as long as any task holds the result. */
export class Programs {
  readonly #denied: RegExp;
  readonly #known = new Map<string, WeakRef<Program>>();
  readonly #forgotten = new FinalizationRegistry<string>((key) => {
    if (!this.#known.get(key)?.deref()) this.#known.delete(key);
  });

  constructor(denylist: readonly string[]) {
    const patterns = denylist.map((name) => name.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*"));
    this.#denied = new RegExp(`^(${patterns.join("|")})$`);
  }

  of(text: string, block: Template): Program {
    const key = `${block.LeftDelim}\0${block.RightDelim}\0${text}`;
    const known = this.#known.get(key)?.deref();
    if (known) return known;
    const { parsed, problems } = parseChecked(text, block);
    if (!parsed) throw new UserError(problems.join(" "));
    const program = new Program(parsed, this.#denied);
    this.#known.set(key, new WeakRef(program));
    this.#forgotten.register(program, key);
    return program;
  }
}
