# The rest of Nomad's job language: it parses, and each feature is then refused by name.
job "elsewhere" {
  id   = "other-id"
  type = "batch"

  periodic {
    crons            = ["@daily"]
    prohibit_overlap = true
  }

  parameterized {
    payload       = "optional"
    meta_required = ["who"]
  }

  multiregion {
    strategy { on_failure = "fail_all" }
    region "west" {
      count = 2
      meta { a = "b" }
    }
  }

  vault { role = "job-wide" }

  secret "db" {
    provider = "nomad"
    path     = "a/b"
    config { namespace = "default" }
  }

  constraint {
    distinct_property = "${meta.rack}"
    value             = 2
  }

  group "g" {
    vault { policies = ["group-wide"] }
    consul { partition = "p" }
    disconnect { lost_after = "1h" }

    scaling {
      max = 5
      policy {
        cooldown = "1m"
        check "load" { query = "x" }
      }
    }

    volume "data" {
      type   = "csi"
      source = "vol"
      mount_options { mount_flags = ["ro"] }
    }

    network {
      mode     = "bridge"
      hostname = "h"
      dns { servers = ["10.0.0.1"] }
      cni { args = { a = "b" } }
      port "http" {
        to           = 80
        host_network = "public"
      }
    }

    service {
      name = "web"
      port = "http"
      tags = ["a"]
      meta { a = 1 }
      weights { passing = 2 }
      identity { aud = ["consul.io"] }

      check {
        type     = "http"
        path     = "/"
        interval = "10s"
        timeout  = 2000000000
        header { Accept = ["a", "b"] }
        check_restart { grace = "1m" }
      }

      connect {
        sidecar_service {
          proxy {
            transparent_proxy { exclude_outbound_ports = [53] }
            upstreams {
              destination_name = "db"
              mesh_gateway { mode = "local" }
            }
            expose {
              path { path = "/metrics" }
            }
          }
        }
        sidecar_task {
          resources { cpu = 50 }
        }
        gateway {
          proxy {
            envoy_gateway_bind_addresses "main" { port = 1 }
          }
          ingress {
            listener {
              service {
                request_headers {
                  set { a = "b" }
                }
              }
            }
          }
          mesh {}
        }
      }
    }

    task "t" {
      driver = "docker"

      artifact {
        source = "https://example.com/a.tgz"
        options { checksum = "md5:0" }
      }

      identity { env = true }
      identity {
        name = "extra"
        ttl  = "1h"
      }

      volume_mount { volume = "data" }
      dispatch_payload { file = "in" }
      csi_plugin { id = "p" }
      action "hello" { command = "/bin/echo" }
      scaling "cpu" { max = 500 }

      schedule {
        cron { start = "0 0 9 * * * *" }
      }

      template {
        source      = "local/in.tpl"
        destination = "local/a"
        change_mode = "script"
        change_script {
          command       = "/bin/true"
          fail_on_error = true
        }
        wait { min = "1s" }
      }

      template {
        destination = "local/b"
        data        = "{{ key \"a\" }}"
      }

      resources {
        numa { affinity = "require" }
        device "nvidia/gpu" {
          count = 1
          constraint {
            attribute = "${device.attr.memory}"
            operator  = ">="
            value     = "2 GiB"
          }
        }
        network {
          mbits = 10
          port "old" {}
        }
      }
    }
  }
}
