# Between them, these tasks give every key of the docker driver that shows in the engine's description of a container.
variable "folder" {}

job "keys" {
  meta {
    owner = "tests"
  }

  group "g" {
    network {
      port "http" {
        static = 8090
        to     = 80
      }
      port "same" {
        static = 8091
      }
    }

    task "most" {
      driver      = "docker"
      user        = "nobody"
      kill_signal = "SIGKILL"

      env {
        GREETING = "from ${NOMAD_TASK_NAME} in ${NOMAD_TASK_DIR}"
      }

      config {
        image              = "localhost/busybox:1"
        entrypoint         = ["env"]
        command            = "sleep"
        args               = ["${NOMAD_PORT_same}"]
        work_dir           = "/tmp"
        hostname           = "named"
        interactive        = true
        tty                = true
        init               = true
        ports              = ["http", "same"]
        network_mode       = "custom"
        network_aliases    = ["one", "two"]
        ipv4_address       = "10.77.0.9"
        ipv6_address       = "fd00:77::9"
        mac_address        = "02:00:00:00:00:09"
        dns_servers        = ["127.0.0.53"]
        dns_options        = ["ndots:2"]
        dns_search_domains = ["example.test"]
        extra_hosts        = ["db:10.1.2.3"]
        cap_add            = ["SYS_NICE", "net_admin"]
        cap_drop           = ["mknod"]
        group_add          = ["nogroup"]
        security_opt       = ["no-new-privileges", "seccomp=${var.folder}/seccomp.json"]
        readonly_rootfs    = true
        shm_size           = 8388608
        oom_score_adj      = 100
        pids_limit         = 50
        memory_hard_limit  = 128
        cpu_hard_limit     = true
        cpu_cfs_period     = 50000
        cgroupns           = "host"
        runtime            = "runc"
        volumes            = ["local/site:/site", "${var.folder}:/host:ro"]

        labels {
          team = "a"
        }
        sysctl = {
          "net.core.somaxconn" = "777"
        }
        ulimit {
          nofile = "100:200"
          nproc  = "99"
        }
        healthchecks {
          disable = true
        }
        logging {
          type = "json-file"
          config {
            max-size = "1m"
          }
        }
        devices = [{ host_path = "/dev/zero", container_path = "/dev/nothing", cgroup_permissions = "r" }, { host_path = "/dev/full" }]
        mount {
          type     = "bind"
          source   = "local"
          target   = "/also-local"
          readonly = true
          bind_options {
            propagation = "rprivate"
          }
        }
        mount {
          type   = "tmpfs"
          target = "/scratch"
          tmpfs_options {
            size = 100000
            mode = 448
          }
        }
        mounts = [{
          source = "kept"
          target = "/kept"
          volume_options = {
            no_copy       = true
            labels        = [{ use = "test" }]
            driver_config = { name = "local", options = [{ type = "tmpfs", device = "tmpfs" }] }
          }
        }]
      }

      resources {
        cpu    = 500
        memory = 64
      }
    }

    task "open" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image         = "localhost/busybox:1"
        args          = ["sleep", "9999"]
        privileged    = true
        network_mode  = "host"
        ipc_mode      = "host"
        pid_mode      = "host"
        uts_mode      = "host"
        userns_mode   = "host"
        volume_driver = "local"
        volumes       = ["named:/named"]
      }
    }
  }

  group "old" {
    task "mapped" {
      driver      = "docker"
      kill_signal = "SIGKILL"

      config {
        image   = "localhost/busybox:1"
        command = "sleep"
        args    = ["9999"]
        port_map {
          db = 5432
        }
      }

      resources {
        cores = 1
        network {
          port "db" {
            static = 8092
          }
          port "admin" {
            static = 8093
          }
        }
      }
    }
  }
}
