# A container with a core of its own, which serves a rendered page at http://127.0.0.1:8080. Needs Docker.
job "web" {
  group "site" {
    network {
      port "http" {
        static = 8080
        to     = 80
      }
    }

    task "httpd" {
      driver = "docker"

      config {
        image   = "busybox:1.37"
        command = "httpd"
        args    = ["-f", "-v", "-h", "/local"]
        ports   = ["http"]
        init    = true
      }

      template {
        data        = "Hello from core {{ env \"NOMAD_CPU_CORES\" }}\n"
        destination = "local/index.html"
      }

      resources {
        cores  = 1
        memory = 32
      }
    }
  }
}
