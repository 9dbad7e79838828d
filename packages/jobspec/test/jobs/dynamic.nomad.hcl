locals {
  groups = { b = ["x", "y"], a = ["z"] }
}

job "dynamic" {
  group "before" {}

  dynamic "group" {
    for_each = local.groups
    labels   = [group.key]

    content {
      dynamic "task" {
        for_each = setunion(group.value)
        labels   = ["${group.key}-${task.key}"]

        content {
          driver = "raw_exec"
          env { WHO = "${group.key}/${task.value}" }

          dynamic "template" {
            for_each = group.key == "a" ? [1] : []
            content {
              destination = "local/${template.key}"
              data        = template.value
            }
          }

          config {
            command = task.value
            io_limit { device = group.key }
          }
        }
      }
    }
  }

  group "after" {}
}
