# Each feature that cgwarden runs, written as people write it.
variable "image_dir" {
  type        = string
  default     = "/srv/shop"
  description = "Where the release is unpacked."

  validation {
    condition     = substr(var.image_dir, 0, 1) == "/"
    error_message = "The folder must be absolute."
  }
}

variable "workers" {
  type    = map(object({ count = number, memory = number }))
  default = { mail = { count = 2, memory = 64 }, thumbnails = { count = "1", memory = 128 } }
}

variables {
  ports = ["http", "admin"]
}

locals {
  binary = "${local.bin}/shop"
  bin    = "${var.image_dir}/bin"
  labels = { team = "checkout", tier = "web" }
}

job "shop" {
  name        = "Shop (staging)"
  region      = "global"
  namespace   = "default"
  datacenters = ["eu-*", "lab"]
  node_pool   = "default"
  priority    = 70
  all_at_once = false
  meta        = merge(local.labels, { "owner.mail" = "shop@example.com" })

  constraint {
    attribute = attr.kernel.name
    value     = "linux"
  }

  constraint {
    attribute = "${attr.kernel.version}"
    version   = ">= 4.18"
  }

  affinity {
    attribute = "${meta.rack}"
    regexp    = "^r[12]$"
    weight    = -20
  }

  spread {
    attribute = "${node.datacenter}"
    target "lab" { percent = 30 }
  }

  update {
    max_parallel     = 2
    min_healthy_time = "1.5s"
    auto_revert      = true
  }

  reschedule {
    delay = "10s"
  }

  migrate {
    health_check = "task_states"
  }

  ui {
    description = "The web shop"
    link {
      label = "Runbook"
      url   = "https://example.com/shop"
    }
  }

  group "web" {
    count          = length(var.ports) + 1
    shutdown_delay = "2s"

    constraint { distinct_hosts = true }

    update {
      health_check     = "task_states"
      healthy_deadline = "1m30s"
    }

    restart {
      attempts = 4
      interval = "10m"
      mode     = "delay"
    }

    ephemeral_disk {
      size   = 500
      sticky = true
    }

    network {
      port "metrics" { static = 9102 }

      dynamic "port" {
        for_each = var.ports
        labels   = [port.value]
        content {}
      }
    }

    task "prepare" {
      driver = "raw_exec"

      lifecycle {
        hook    = "prestart"
        sidecar = false
      }

      restart { attempts = 0 }

      config {
        command       = "/bin/mkdir"
        args          = ["-p", "${NOMAD_ALLOC_DIR}/data/cache"]
        work_dir      = "/tmp"
        oom_score_adj = 500
      }

      logs { disabled = true }
    }

    task "server" {
      driver       = "exec"
      user         = "nobody"
      leader       = true
      kill_signal  = "SIGINT"
      kill_timeout = "20s"

      config {
        command        = local.binary
        args           = concat(["serve", "--threads", 4], [for p in var.ports : "--${p}=${NOMAD_IP_http}"])
        cap_add        = ["net_bind_service"]
        pids_limit     = 64
        cpu_hard_limit = true
        memory_high    = "200"
        device_rules   = ["c 10:200 rw"]

        io_limit {
          device    = "/dev/sda"
          write_bps = 10 * 1024 * 1024
        }
      }

      env {
        GREETING = "Grüß dich, 世界"
        RETRIES  = 3
        DEBUG    = false
      }

      template {
        destination = "local/shop.env"
        env         = true
        perms       = "600"
        data        = <<-EOT
          %{ for name, value in local.labels ~}
          ${upper(name)}=${value}
          %{ endfor ~}
          PORT={{ env "NOMAD_PORT_http" }}
        EOT
      }

      resources {
        cores      = 1
        memory     = "256"
        memory_max = -1
      }

      logs {
        max_files     = 3
        max_file_size = 5
      }
    }
  }

  dynamic "group" {
    for_each = var.workers
    iterator = worker
    labels   = ["worker-${worker.key}"]

    content {
      count = worker.value.count

      task "work" {
        driver = "raw_exec"
        env    = { QUEUE = worker.key }
        config { command = local.binary }
        resources { memory = worker.value.memory }
      }
    }
  }
}
