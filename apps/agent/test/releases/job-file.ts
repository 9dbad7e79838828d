/** A service whose task shows `release`, and whose service has a canary's tags. The rest are lines of HCL. */
export const releaseFile = (
  release: string,
  { update = "", group = "", count = 2, id = "web" } = {},
): string => `job "${id}" {
  group "g" {
    count = ${count}
    ${group}
    update {
      min_healthy_time = "100ms"
      ${update}
    }
    restart { delay = "1s" }
    service {
      name        = "${id}"
      provider    = "nomad"
      tags        = ["live"]
      canary_tags = ["canary"]
    }
    task "main" {
      driver = "raw_exec"
      env { RELEASE = "${release}" }
      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
      resources {
        cpu    = 10
        memory = 16
      }
    }
  }
}
`;
