import { check, doubtful, script, tree, words, write } from './support.js';

check('perl', 'spawning', [
  ['system("a"); system "rm", "-r", "x" or die; exec qw(rm y)', script('a'), words('rm -r x'), words('rm y')],
  ['my $d = "x"; print `a $d`; qx{b {${d}}}; qx\'c $d\'', script('a x'), script('b {x}'), script('c $d')],
  [
    'open(my $p, "-|", "ls", "-l"); open P, "a |"; open(S, "| sh"); print S "b"',
    words('ls -l'),
    script('a'),
    script('sh', { stdin: 'b' }),
  ],
  ['my @c = ("rm", "-r"); push @c, "x"; system(@c) == 0 or die; system "@c"', words('rm -r x'), script('rm -r x')],
  ['system(<<"E");\na $ENV{HOME}\nE\nCORE::system("b")', script('a /home/me\n'), script('b')],
  ['eval { system "a" }; eval \'system "b"\'; print "@{[ `c` ]}"', script('a'), script('b'), script('c')],
]);

check('perl', 'the same effect', [
  ['use File::Path qw(remove_tree); remove_tree("a", "b", { verbose => 1 })', tree('a b')],
  ['File::Path::rmtree(["a"], 0, 1); rmtree "b" if -d "b"', tree('a'), tree('b')],
  [
    'unlink glob "~/*.md"; unlink <d/*>; unlink for qw(a b)',
    words('rm -- /home/me/*.md'),
    words('rm -- d/*'),
    words('rm -- a'),
    words('rm -- b'),
  ],
  [
    'chmod 0777, "a"; kill KILL => $pid; kill 9, 1, 2; rename "a", "b"',
    words('chmod 777 -- a'),
    words('kill -9 ¿'),
    words('kill -9 1 2'),
    words('mv -- a b'),
  ],
  ['open my $f, ">", "a" or die; print $f "t"; open(F, ">> b")', write('a', 't'), write('b', '¿', true)],
]);

check('perl', 'values and functions', [
  ['sub f($;$) { 1 } exit if -s $f; print << "E";\nit\'s\nE\nsystem "a"', script('a')],
  [
    'chdir "d" or die; foreach my $f ("a", $ARGV[1]) { unlink $f . "¿" }',
    words('rm -- a¿', { cwd: 'd' }),
    words('rm -- second¿', { cwd: 'd' }),
  ],
  ['go("a"); sub go { my ($c) = @_; system $c } sub two { system shift } &two("b")', script('a'), script('b')],
  ['my %h = (k => "a"); my $r = { k => ["b"] }; system $h{k}; system $r->{k}[0]', script('a'), script('b')],
  ['my $d = "a"; if ($x) { $d = "b" } rmtree($d)', tree('b', doubtful), tree('a', doubtful)],
  ['system(sprintf("%s %s", "a", join(" ", "b", "c")))', script('a b c')],
  ['$n = $a / 2; s/"/\'/g; $h{s} = $#a; tr{a}{b}; print if /#/; system "a"', script('a')],
]);

check('perl', 'harmless', [
  ['# system("a")\nprint "system(\'a\')", \'`a`\', q{`a`}; s/unlink/`a`/; m{system "a"}'],
  ["print <<'E';\n`a`; system 'a'\nE\n\n=pod\n\nsystem 'a';\n\n=cut\n__END__\nsystem 'a'"],
  ['sub rmtree { 1 } rmtree("x"); sub unused { system "a" } $db->exec("a"); %h = (system => "a"); $h{unlink}'],
  ['open(F, "<", "a"); open(F, "a"); open(F, ">&STDERR"); while (<F>) { print }'],
]);
