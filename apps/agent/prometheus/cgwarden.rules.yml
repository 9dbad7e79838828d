# Alerts for cgwarden agents. List this file under rule_files in prometheus.yml.
#
# Prometheus renames the label "job" to "exported_job" unless the scrape sets honor_labels. These rules work either way.
# A task can crash before its first scrape, so a young allocation's counts are taken from zero.
groups:
  - name: cgwarden
    rules:
      - alert: TaskCrashLooping
        expr: |
          sum without (alloc_id) (
            (nomad_client_allocs_restart and time() - cgwarden_task_created_timestamp_seconds < 15 * 60)
            or nomad_client_allocs_restart - min_over_time(nomad_client_allocs_restart[15m])
          ) >= 3
        labels:
          severity: warning
        annotations:
          summary: "Task {{ $labels.task }} of {{ or $labels.exported_job $labels.job }} restarted {{ $value }} times in 15 minutes"
          description: "On {{ $labels.host }}, run: cgwarden alloc logs --stderr --job {{ or $labels.exported_job $labels.job }}"

      - alert: TaskOutOfMemory
        expr: |
          sum without (alloc_id) (
            (nomad_client_allocs_oom_killed and time() - cgwarden_task_created_timestamp_seconds < 15 * 60)
            or nomad_client_allocs_oom_killed - min_over_time(nomad_client_allocs_oom_killed[15m])
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: "Task {{ $labels.task }} of {{ or $labels.exported_job $labels.job }} was killed for memory"
          description: "Its allocation's events on {{ $labels.host }} give the limit and the peak. Raise memory or memory_max."

      # A group that allows no restarts is replaced instead, so its crash loop shows here.
      - alert: AllocationsFailing
        expr: nomad_nomad_job_summary_failed - min_over_time(nomad_nomad_job_summary_failed[15m]) >= 3
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} allocations of {{ or $labels.exported_job $labels.job }} failed in 15 minutes"
          description: "On {{ $labels.host }}, run: cgwarden job status {{ or $labels.exported_job $labels.job }}"

      - alert: JobCannotBePlaced
        expr: nomad_nomad_job_summary_queued > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} allocations of {{ or $labels.exported_job $labels.job }} wait to be placed"
          description: "To see why, on {{ $labels.host }} run: cgwarden job status {{ or $labels.exported_job $labels.job }}"

      - alert: AgentDown
        expr: up{job="cgwarden"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "The agent at {{ $labels.instance }} cannot be scraped"
          description: "While it is down its tasks run on, but none is restarted."
