import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Engine, nginxPath, sh, tempDir } from "@cgwarden/vm/guest";

/** Real nginx, laid out as in its public image: it stays in the foreground and reads `/etc/nginx/conf.d`. */
export async function makeNginxImage(engine: Engine, repo: string): Promise<void> {
  const [root, program] = [tempDir(), join(nginxPath(), "../../sbin/nginx")];
  for (const folder of ["etc/nginx/conf.d", "var/log/nginx", "var/run/nginx", "var/tmp/nginx", "lib64", "lib", "sbin"])
    mkdirSync(join(root, folder), { recursive: true });
  const config = "daemon off; user root root; events {} http { include /etc/nginx/conf.d/*.conf; }";
  writeFileSync(join(root, "etc/nginx/nginx.conf"), config);
  await sh(
    `chmod 755 .; cp /etc/passwd /etc/group etc; cp ${program} sbin; cp /lib64/ld-linux-x86-64.so.2 lib64
    cp $(ldd ${program} | awk '/=>/ { print $3 }') lib; tar -cf ${root}.tar .`,
    { cwd: root },
  );
  const query = new URLSearchParams({ repo, fromSrc: "-", changes: 'CMD ["/sbin/nginx", "-p", "/", "-e", "stderr"]' });
  await engine.call("POST", `/images/create?${query}`, readFileSync(`${root}.tar`));
}
