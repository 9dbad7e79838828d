# Performs the lines of operations.ts on the real kernel, and prints each outcome that is not the fake's.
# In Perl, as an emulated Node takes ten times as long over it. Call numbers are those of x86-64.
use strict;
use Errno;
use Fcntl qw(:DEFAULT :flock);
use POSIX qw(WNOHANG _exit);

my ($USER, $NODES, $PATIENCE_S, $MOST_LOCKS, $DEVICE_HOOK) = (1000, "/dev/replay", 5, 8, 6);
my $MOST_DISAGREEMENTS = 12;
my ($ACCESS, $SETRESUID, $MKNOD, $BPF) = (21, 117, 133, 321);
my %errno_names = ((map { Errno->can($_)->() => $_ } keys %!), 11 => "EAGAIN", 95 => "EOPNOTSUPP");
my (@workers, @programs, @locks, @sandboxes, @history, %outcomes, $seed, $has_diverged);
my ($late, $disagreements) = (0, 0);
$| = 1;
$SIG{PIPE} = "IGNORE";

sub must { $_[0] or die \($! + 0) }
sub call { my ($number, @arguments) = @_; my $result = syscall($number, @arguments); must($result >= 0); $result }
sub opened { must(sysopen(my $handle, $_[0], $_[1] // O_RDONLY)); $handle }
sub pause { select(undef, undef, undef, $_[0] < 10 ? 0.002 : 0.1) }
sub sorted { join "\n", sort @_ }
sub with_pids { $_[0] =~ s/\{(\d)\}/$workers[$1]{pid}/gr }
sub index_of { my ($list, $key, $value) = @_; (grep { $list->[$_]{$key} == $value } 0 .. $#$list)[0] // -1 }
sub is_alive { $_[0]{alive} &&= waitpid($_[0]{pid}, WNOHANG) == 0 }
sub make_node { call($MKNOD, "$NODES/$_[0]", ($_[1] eq "b" ? 060000 : 020000) | 0666, $_[2] << 8 | $_[3]) }

sub text_of {
  my ($handle, $text, $count) = (opened($_[0]), "");
  1 while must(defined($count = sysread($handle, $text, 8192, length $text))) && $count;
  $text;
}

sub write_to { must(defined syswrite(opened($_[0], O_WRONLY), $_[1])) }

sub children_of {
  must(opendir(my $handle, $_[0]));
  (stat $_[0])[3] == 2 ? () : grep { !/^\.\.?$/ && -d "$_[0]/$_" } readdir $handle;
}

sub tree_of { my ($path) = @_; ($path, map { tree_of("$path/$_") } children_of($path)) }

my $held;
my %worker_does = (
  fork => sub { must(defined(my $pid = fork)); $pid ? waitpid($pid, 0) : _exit(0) },
  allocate => sub { $held = "x" x $_[0] },
  # access(2) asks the device cgroup without waking a driver.
  open => sub {
    my ($type, $major, $minor, $access) = @_;
    return call($ACCESS, "$NODES/$type$major.$minor", { r => 4, w => 2, rw => 6 }->{$access}) if $access ne "m";
    make_node("new", $type, $major, $minor);
    unlink "$NODES/new";
  },
  ready => sub { },
);

sub spawn {
  my ($index, $uid) = @_;
  must(pipe(my $questions, my $ask) && pipe(my $answers, my $answer));
  must(defined(my $pid = fork));
  if (!$pid) {
    call($SETRESUID, (0 + $uid) x 3);
    while (sysread($questions, my $line, 256)) {
      my ($name, @arguments) = split " ", $line;
      syswrite($answer, eval { $worker_does{$name}->(@arguments); 1 } ? 0 : ${$@});
    }
    _exit(0);
  }
  $workers[$index] = { pid => $pid, ask => $ask, answers => $answers, alive => 1 };
  ask("ready", $index);
}

sub ask {
  my ($name, $index, @arguments) = @_;
  my ($worker, $readable) = ($workers[$index], "");
  syswrite($worker->{ask}, "$name @arguments");
  vec($readable, fileno $worker->{answers}, 1) = 1;
  select($readable, undef, undef, 30) or die \Errno::ETIMEDOUT;
  sysread($worker->{answers}, my $errno, 16);
  die \$errno if $errno;
}

sub load {
  my ($index, $code) = ($_[0], pack "H*", $_[1]);
  return if $programs[$index];
  my $descriptor = call($BPF, 5, pack("LLPp", 15, length($code) / 8, $code, "GPL"), 24);
  $programs[$index] = { descriptor => $descriptor, id => text_of("/proc/self/fdinfo/$descriptor") =~ /prog_id:\s*(\d+)/ };
}

sub query {
  my ($cgroup, $ids) = (opened($_[0]), "\0" x 4096);
  my $attributes = pack "LLLLPLL", fileno $cgroup, $DEVICE_HOOK, $_[1], 0, $ids, 1024, 0;
  must(syscall($BPF, 16, $attributes, 32) >= 0);
  join ",", map { index_of(\@programs, "id", $_) } unpack "L" . unpack("x24L", $attributes), $ids;
}

sub take_lock {
  my $handle = opened($_[0]);
  flock($handle, ($_[1] eq "shared" ? LOCK_SH : LOCK_EX) | LOCK_NB) or return "held";
  # A worker may have a copy of the descriptor, so closing it is not enough.
  flock(shift @locks, LOCK_UN) if push(@locks, $handle) > $MOST_LOCKS;
  "taken";
}

my %actions = (
  mkdir => sub { must(mkdir $_[0]) },
  rmdir => sub { must(rmdir $_[0]) },
  rename => sub { must(rename $_[0], $_[1]) },
  write => sub { write_to($_[0], with_pids($_[1])) },
  delegate => sub { must(chown $USER, 0, map { "$_[0]/$_" } qw(. cgroup.procs cgroup.threads cgroup.subtree_control)) },
  signal => sub { must(kill $_[1], $workers[$_[0]]{pid}) },
  bpf => sub {
    my ($command, $path, $program, $flags, $replaced) = @_;
    my ($target, $old) = map { $programs[$_] ? $programs[$_]{descriptor} : 0 } $program, $replaced;
    my $cgroup = opened($path);
    call($BPF, 0 + $command, pack("L5", fileno $cgroup, $target, $DEVICE_HOOK, $flags, $old), 20);
  },
  spawn => \&spawn,
  load => \&load,
  map { my $name = $_; $name => sub { ask($name, @_) } } qw(fork allocate open),
);
my %questions = (
  read => \&text_of,
  list => sub { sorted(children_of($_[0])) },
  members => sub { sorted(map { index_of(\@workers, "pid", $_) } text_of($_[0]) =~ /\d+/g) },
  keys => sub { sorted(text_of($_[0]) =~ /[a-z_]+/gi) },
  match => sub { sorted(text_of(with_pids($_[0])) =~ /$_[1]/gm) },
  living => sub { join "", map { is_alive($_) ? 1 : 0 } @workers },
  lock => \&take_lock,
  query => \&query,
);

sub attempt {
  my ($as_user, $name, @arguments) = @_;
  $> = $USER if $as_user;
  my $text = eval { $questions{$name} ? $questions{$name}->(@arguments) : do { $actions{$name}->(@arguments); "" } };
  $> = 0 if $as_user;
  die $@ if $@ && !ref $@;
  $@ ? ($errno_names{${$@}}, "") : ("ok", $text);
}

sub play {
  my ($line) = @_;
  my ($flags, $fake_code, $fake_text, $name, @arguments) = map { s/%(..)/chr hex $1/ger } split /\t/, $line, -1;
  my ($changes, $deadline, $tries) = (scalar($flags =~ /c/), time + $PATIENCE_S, 0);
  while (1) {
    my ($code, $text) = attempt(scalar($flags =~ /u/), $name, @arguments);
    my %keys = $name eq "keys" ? map { $_ => 1 } split /\n/, $text : ();
    if ($code eq $fake_code && ($name eq "keys" ? !grep { !$keys{$_} } split /\n/, $fake_text : $text eq $fake_text)) {
      if ($flags =~ /n/) { $outcomes{$code}++; $late++ if $tries }
      push @history, $line if $changes && $code eq "ok";
      return;
    }
    # A refusal changes nothing, so it can be tried again, as a read can.
    if ($changes && $code eq "ok" || time > $deadline) {
      print "seed $seed: the kernel gave $code ", $text =~ s/\n/%0A/gr, " for: $line\n";
      print "    after: $_\n" for (reverse @history)[0 .. ($#history < 11 ? $#history : 11)];
      $disagreements++;
      $has_diverged = 1;
      return;
    }
    pause($tries++);
  }
}

sub end_episode {
  flock($_, LOCK_UN) for splice @locks;
  my @tree = map { tree_of($_) } grep { -d } @sandboxes;
  my @living = grep { is_alive($_) } splice @workers;
  kill "KILL", map { $_->{pid} } @living;
  write_to($_, "THAWED") for grep { -e } map { "$_/freezer.state" } @tree;
  waitpid($_->{pid}, 0) for @living;
  rmdir $_ or die "cannot remove $_: $!" for reverse @tree;
  (@history, $has_diverged) = ();
}

umask 0;
mkdir $NODES;
unlink glob "$NODES/*";
for my $type ("b", "c") { make_node("$type$_->[0].$_->[1]", $type, @$_) for [60, 0], [60, 1], [61, 0], [61, 1] }
umask 022;

while (my $line = <>) {
  chomp $line;
  if ($line =~ /^episode\t/) { end_episode(); (undef, $seed, @sandboxes) = split /\t/, $line }
  elsif (!$has_diverged) { play($line) }
  last if $disagreements == $MOST_DISAGREEMENTS;
}
end_episode();
my $total = 0;
$total += $_ for values %outcomes;
print "$total operations agreed, $late of them after a wait: ", join(", ", map { "$_ $outcomes{$_}" } sort keys %outcomes), "\n";
exit($disagreements > 0);
