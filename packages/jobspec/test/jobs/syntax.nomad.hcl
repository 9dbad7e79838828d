/* Comments, heredocs and
   line breaks in odd places. */
locals {
  items = ["a", "b"] // trailing
  größe = 3
  sum = (
    1 + # inside parentheses
    2
  )
  table = {
    a = 1, b = 2
    "c" : [
      3,
    ]

    d = { for x in [1] :
      x => x
    }
  }
}

job bare-label {
  meta {
    inline = /* here */ local.sum /* and here */
    name   = local.größe
    table  = jsonencode(local.table)
    call = join(
      ",",
      local.items,
    )
    plain = <<EOT
  kept \n as "it" is, $HOME and 100%
    $${escaped} %%{too} ${NOMAD_TASK_NAME}
EOTX
EOT
    empty = <<EOT
EOT
    flush = <<-END-1
        deeper
      base ${local.sum}

  
      ${local.sum} first
      END-1
    tabs = <<-EOT
		one
			two
	EOT
    margin = <<-EOT
    indented
${local.sum}
    EOT
    loops = <<-EOT
      %{ for item in local.items }
      - ${item}
      %{ endfor }
    EOT
    trimmed = <<-EOT
      start
      %{~ for item in local.items ~}
        - ${item}
      %{~ endfor ~}
      %{ if local.sum == 3 ~}
      three
      %{ else ~}
      other
      %{ endif ~}
      end
    EOT
    column = <<EOT
a

%{~ if true ~}

b
%{~ endif }
EOT
    nested = trimspace(<<-EOT
      ${join("+", [
        for item in local.items : "<${item}>"
      ])} done
    EOT
    )
  }

  task "alone" {
    driver = "raw_exec"
  }

  group "10" {
    task "t" {}
  }

  group "2" {
    task "t" {}
  }
}
