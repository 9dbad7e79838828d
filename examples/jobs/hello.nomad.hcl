# Greets, shows the cgroup that it runs in, and completes.
variable "name" {
  default = "world"
}

job "hello" {
  type = "batch"

  group "greeting" {
    task "greet" {
      driver = "raw_exec"

      config {
        command    = "sh"
        args       = ["-c", "echo \"Hello, $WHO, from $(grep -m1 -E '^0::|memory' /proc/self/cgroup)\""]
        pids_limit = 16
      }

      env {
        WHO = var.name
      }

      resources {
        cpu    = 100
        memory = 32
      }
    }
  }
}
