# A driver's config has no schema at parse time.
job "free-form" {
  group "g" {
    task "t" {
      driver = "docker"
      config {
        image   = "app:1"
        big     = 9007199254740993
        bigger  = 1e30
        ratio   = 0.25
        nothing = null
        labels  = { a = 1, b = { c = [2] } }
        merged  = merge({ a = 1 })
        mounts  = [{ type = "bind" }, { type = "tmpfs" }]

        logging {
          type = "json"
          config { max-size = "1m" }
        }

        mount { target = "/a" }
        mount { target = "/b" }
        auth "one" "two" { user = "u" }
      }
    }
  }
}
