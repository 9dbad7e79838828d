# A service with two copies, each with a port of its own, updated one at a time.
job "ticker" {
  group "clock" {
    count = 2

    network {
      port "http" {}
    }

    update {
      max_parallel     = 1
      min_healthy_time = "2s"
      auto_revert      = true
    }

    task "tick" {
      driver = "raw_exec"

      config {
        command = "sh"
        args    = ["-c", "while :; do echo \"tick on port $NOMAD_PORT_http\"; sleep 5; done"]
      }

      resources {
        memory = 32
      }
    }
  }
}
