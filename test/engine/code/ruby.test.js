import { check, doubtful, script, tree, words, write } from './support.js';

check('ruby', 'spawning', [
  [
    'system("a"); Kernel.exec "rm", "x"; spawn({ "A" => "1" }, "b", chdir: "d")',
    script('a'),
    words('rm x'),
    script('b', { cwd: 'd' }),
  ],
  ['d = "x"; puts `a #{d}`; %x(b (#{"c"})); "#{`d`}"', script('a x'), script('b (c)'), script('d')],
  [
    'system(*%w[rm -r x]); IO.popen(["ls", "-l"]); Open3.capture2("sh", stdin_data: "a")',
    words('rm -r x'),
    words('ls -l'),
    script('sh', { stdin: 'a' }),
  ],
  ['system <<~SH\n  a\n  b\nSH\nsystem "c"', script('a\nb\n'), script('c')],
  ['c = ["rm"]\nc << "x"\nsystem c.join(" ")', script('rm x')],
]);

check('ruby', 'the same effect', [
  ['require "fileutils"; FileUtils.rm_rf %w[a b], secure: true; FileUtils::rm_r("c")', tree('a b'), tree('c')],
  ['include FileUtils\nrm_rf "a"\nFileUtils.send(:rmtree, "b")', tree('a'), tree('b')],
  ['(Pathname.new(Dir.home) + "a").rmtree', tree('/home/me/a')],
  [
    'File.delete("a", "b"); File.chmod(0777, "a"); Process.kill(:KILL, pid)',
    words('rm -- a b'),
    words('chmod 777 -- a'),
    words('kill -9 ¿'),
  ],
  [
    'File.write("a", "t", mode: "a"); File.open("b", "w") do |f|\n  f.puts "t"\nend',
    write('a', 't', true),
    write('b', 't\n'),
  ],
]);

check('ruby', 'values and functions', [
  ['Dir.chdir("d") { system "a" }; system "b"', script('a', { cwd: 'd' }), script('b')],
  [
    'Dir["d/*"].each { |f| File.delete f }; Dir.glob("e/*") { File.delete(_1) }',
    words('rm -- d/*'),
    words('rm -- e/*'),
  ],
  [
    'File.delete File.expand_path("~/a"), File.join(ENV["HOME"], ARGV[0]), "~/¿"',
    words('rm -- /home/me/a /home/me/first ~/¿'),
  ],
  ['def go(c, d = "x")\n  system "#{c} #{d}" unless c.empty?\nend\ngo "a"', script('a x')],
  ['d = "a"\nif x then d = "b" end\nFileUtils.rm_rf d', tree('b', doubtful), tree('a', doubtful)],
  ['a, b = "x", "y"\nfor f in [a, b] do system f end', script('x'), script('y')],
  ['f = ->(c) { system c }; f.call("a"); n = 4 / 2; puts n % 2; x ? system("b") : 0', script('a'), script('b')],
  ['class C\n  def go\n    system "a"\n  rescue => e\n    1\n  end\nend', script('a')],
]);

check('ruby', 'harmless', [
  ['# system("a")\nputs "system(1)", \'#{`a`}\', %q(`a`); x =~ /`a`/; { system: "a" }; :exec'],
  ["puts <<'E'\n#{`a`}\nE\n=begin\nsystem 'a'\n=end\n__END__\nsystem 'a'"],
  ['def unused\n  if x\n    1\n  end\n  system "a"\nend\nlist.delete("a"); db.exec("a"); File.open("a").read'],
]);

check('ruby', 'dry runs', [
  ['FileUtils.rm_rf("a", noop: true); FileUtils.rm "a", :noop => true'],
  ['FileUtils.rm_rf("a", noop: false); FileUtils.rm_rf("b", noop: dry)', tree('a'), tree('b')],
  ['dry = true if x\nFileUtils.rm_rf("a", noop: dry)', tree('a', doubtful)],
  ['FileUtils.remove_dir("a", noop: true)', tree('a')],
]);
