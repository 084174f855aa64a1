# Posts the event on stdin to the daemon, as forward.sh would with curl. Loading any module would double its time.

my ($socket, $shims, $host, @headers) = @ARGV;
my $event = do { local $/; <STDIN> } // '';
$SIG{PIPE} = 'IGNORE';
$SIG{ALRM} = sub { die };

sub ask_daemon {
    my ($unix, $stream) = (1, 1);
    my $address = $^O eq 'linux' ? pack('S Z*', $unix, $socket) : do { require Socket; Socket::pack_sockaddr_un($socket) };
    socket(my $daemon, $unix, $stream, 0) or return;
    connect($daemon, $address) or return;

    my @lines = ("POST /hosts/$host HTTP/1.0", 'Content-Type: application/json', 'Content-Length: ' . length $event);
    my $request = join("\r\n", @lines, map(tr/\r\n/  /r, @headers), '', $event);
    for (my $sent = 0; $sent < length $request;) {
        $sent += syswrite($daemon, $request, length $request, $sent) || return;
    }
    my $reply = '';
    1 while sysread($daemon, $reply, 65536, length $reply);
    return $reply =~ /\AHTTP\/1\.\d 200 .*?\r\n\r\n(\{.*\})\s*\z/s ? $1 : undef;
}

alarm 3;
my $answer = eval { ask_daemon() };
my $late = $@ ? 'late' : '';
alarm 0;

if ($answer) {
    print "$answer\n";
} elsif (open my $outage, '|-', '/bin/sh', "$shims/outage.sh", $shims, $host, $late) {
    print $outage $event;
    close $outage;
}
exit 0;
