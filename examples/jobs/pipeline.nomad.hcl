# Three steps in lifecycle order, which hand files on through the allocation's shared folder.
job "pipeline" {
  type = "batch"

  group "steps" {
    task "prepare" {
      driver = "raw_exec"
      lifecycle {
        hook = "prestart"
      }
      template {
        destination = "local/words.txt"
        data        = <<-EOT
          pear
          apple
          {{ env "NOMAD_JOB_NAME" }}
        EOT
      }
      config {
        command = "cp"
        args    = ["local/words.txt", "${NOMAD_ALLOC_DIR}/data/input.txt"]
      }
    }

    task "sort" {
      driver = "raw_exec"
      config {
        command        = "sort"
        args           = ["-o", "${NOMAD_ALLOC_DIR}/data/sorted.txt", "${NOMAD_ALLOC_DIR}/data/input.txt"]
        cpu_hard_limit = true
      }
      resources {
        cpu        = 500
        memory     = 32
        memory_max = 128
      }
    }

    task "report" {
      driver = "raw_exec"
      lifecycle {
        hook = "poststop"
      }
      config {
        command = "cat"
        args    = ["${NOMAD_ALLOC_DIR}/data/sorted.txt"]
      }
    }
  }
}
