import { render } from "preact";
import { address, followLinks, go, here } from "./address.ts";
import { messageOf, open, setToken } from "./api/client.ts";
import { App } from "./app.tsx";

/** `nomad ui` puts its one-time token in the query, and `cgwarden ui` in the fragment. Returns what went wrong. */
async function redeemOneTimeToken(): Promise<string> {
  const { searchParams, hash } = address.value;
  const OneTimeSecretID = searchParams.get("ott") ?? new URLSearchParams(hash.slice(1)).get("ott");
  if (!OneTimeSecretID) return "";
  go(here({ ott: "" }), "replaceState");
  try {
    const reply = await open("acl/token/onetime/exchange", {
      method: "PUT",
      body: JSON.stringify({ OneTimeSecretID }),
    });
    setToken((await reply.json()).Token.SecretID);
    return "";
  } catch (error) {
    return messageOf(error);
  }
}

followLinks();
// An address that differs only in its fragment loads nothing anew.
addEventListener("hashchange", redeemOneTimeToken);
render(<App problem={await redeemOneTimeToken()} />, document.getElementById("page") ?? document.body);
