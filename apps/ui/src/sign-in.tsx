import { useState } from "preact/hooks";
import { messageOf, open, Refusal, setToken } from "./api/client.ts";
import { Heading, Problem } from "./parts/layout.tsx";

export function SignIn(props: { problem: string }) {
  const [problem, setProblem] = useState(props.problem);
  const signIn = async (form: HTMLFormElement): Promise<void> => {
    const token = `${new FormData(form).get("token")}`.trim();
    if (!/^[!-~]+$/.test(token)) return setProblem("A token is one word of ASCII characters.");
    try {
      await open("agent/self", {}, token);
      setToken(token);
    } catch (error) {
      const isWrong = error instanceof Refusal && error.message.includes("token is wrong");
      setProblem(isWrong ? "That token is wrong." : messageOf(error));
    }
  };
  return (
    <main class="narrow">
      <Heading title="Sign in to cgwarden" />
      <form
        method="post"
        class="card fields"
        onSubmit={(event) => {
          event.preventDefault();
          void signIn(event.currentTarget);
        }}
      >
        <label>
          Token
          <input name="token" type="password" autocomplete="off" required />
        </label>
        <Problem text={problem} />
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
      <p class="soft">
        The token is in <code>client/api.token</code>, in the agent's data folder. Or run <code>sudo cgwarden ui</code>{" "}
        on the node, which signs you in.
      </p>
    </main>
  );
}
