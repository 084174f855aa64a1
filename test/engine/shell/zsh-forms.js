// What only zsh runs, or runs in its own way. `rm` is a stub that records its words.

/** The reader must name every file that zsh gives to rm or writes to, with no unknown part. */
export const WORKED_OUT = String.raw`
ls *.(ts|js) && rm q
rm *.(ts|js)
rm -f (a|b).ts
rm (a|b).ts q
rm app/(auth)/login
rm *.(ts|(j|x)s)(N) q
rm *.log(N) q
rm *(/)
rm *(D)
rm *(.om[1,2])
rm *(N.mh-3Lk+0) q
rm **/*.ts(.)
rm **/login
rm ("my dir"|d)/*
rm (my dir|d)/*
rm *.($(echo ts)|js)
x=ts; rm *.($x|js)
: a.ts(e:'rm q':)
: a.ts(e{'rm q'})
rm log<1-9>
rm <->.log
rm log<1-> q
noglob rm app/(auth)/login
nocorrect rm q
true; - rm q
=rm q
c=rm; =$c q
for f (a b) rm $f
for f (a b) { rm $f }
for f (a b); do rm $f; done
for f (a b) do rm $f; done
for f (*.(ts|js)) rm $f
for f in *.(ts|js); do rm $f; done
for f in (a|b).ts; do rm $f; done
for f in a b; rm $f
for f in a b; { rm $f }
for f (a b) for g (c d) rm $f$g
for f (a b) true && rm $f
for f (a b) if [[ -n $f ]] { rm $f }
for f ($(echo a b)) rm $f
for ((i = 0; i < 1; i++)) rm q
for ((i = 0; i < 1; i++)) { rm q }
foreach f (a b) rm $f; end
foreach f (a b)⏎rm $f⏎end
repeat 2 rm q
repeat 2 { rm q }
repeat 2; do rm q; done
repeat 2 do rm q; done
repeat 2 (rm q)
{ rm q }
{rm q}
{ rm a; rm b } >/dev/null
{ rm a } always { rm b }
{ false; } always { rm b; }
if [[ -d d ]] { rm q }
if [[ -d no ]] { rm a } else { rm b }
if [[ -d no ]] { rm a } elif [[ -d d ]] { rm b } else { rm c }
if [[ -d d ]] {⏎rm a⏎rm b⏎}
if [[ -d d ]] rm q
if (( 1 )) rm q
if (true) { rm q }
if { true } { rm q }
if [[ -d d ]] then rm q; fi
if true; then; rm q; fi
if true; then fi; rm q
if false; then rm a; else; rm b; fi
while [[ -z $i ]] { rm q; i=1 }
until (( j )) { rm q; j=1 }
for f in a; do; rm $f; done
for f in a; do done; rm q
() { rm q }
() { rm $1 $2 } a b
() rm q
function { rm $1 } a
function {⏎rm q⏎}
f() rm $1; f a
f() { rm $1 }; f a
f() { ls *.(ts|js); rm $1 }; f a
function f g { rm q }; g
{ }; rm q
true; ; rm q
case a.ts in *.(ts|js)) rm q;; esac
case ac in (a|b)c) rm q;; esac
case a in a) rm a;| *) rm b;; esac
case a { (a) rm q;; }
[[ a == (a|b) ]] && rm q
[[ a.ts == *.(ts|js) ]] && rm q
[[ 1 == <-> ]] && rm q
if [[ a == (a|b) ]]; then rm q; fi
cat =(rm q)
diff =(rm a) =(rm b)
true &! rm q
true &| rm q
true |& rm q
echo >! out
echo >!out
echo >>! out
echo >>| out
echo 2>! out
echo &>! out
echo >&! out
echo >&| out
echo >>& out
echo &>>! out
{ echo } >! out
echo > out > out2
echo > {out,out2}
l=(out out2); echo > $l
d="my dir"; rm $d
d="my dir"; rm $d/a
f() { rm $1; }; f "my dir"
set -- "my dir"; rm $@ $*
for d in "my dir"; do rm $d; done
x="a b"; rm $\{=x}
x="a b"; rm $=x
c="rm q"; $=c
x='*.ts'; rm $~x $\{~x}
l=(a b c); rm $l
l=(a b c); rm "$l"
l=(a b c); rm $\{l}
l=(a b c); rm $l[1] $\{l[2]} "$l[-1]"
l=(a b c); rm $l[2,3]
l=(a b c); i=2; rm $l[$i]
l=(a b c); rm $l[@]
l=(a b c); rm x$\{l[0]}
l=(a b c); rm $\{l:1}
l=(a b c); l[1]=z; rm $l
l=(a); l+=b; rm $l
l=(a.x b.x); rm $\{l%.x} $\{l:r}
l=(*.(ts|js) *.log(N)); rm $l
l=(rm q); $l
s=abc; rm $s[1] $s[2,3]
set -- a b; rm $@[2]
set -A l a b; rm $l
echo a b | read -A l; rm $l
f=d/x.tar.gz; rm $\{f:h} $\{f:t} $\{f:r} $\{f:e} $\{f:t:r} $\{f:u}
f=d/x.ts; rm $f:h $f:r.js "$f:t"
f=x; rm $f:h $f:r
f=d/.env; rm x$f:r x$f:e
f=d/x/; rm $f:h $f:t
for f (d/*) rm $f:h
echo d | read x; rm $x
echo d | while read x; do y=$x; done; rm $y
true | cd d; rm a
chdir d; rm a
echo 'true\nrm q' | sh
coproc rm q; wait
print -r -- 'rm q' | sh
rm $(print -l a b)
autoload zargs; zargs -- a b -- rm
set -- a b; rm $argv $argv[1]
f=d/x; rm $\{unset:-$f:h}
l=(out out2); echo > $\{l}
`;

/** The reader must find each rm, and may take its words for unknown, but never for other text. */
export const NOT_WORKED_OUT = String.raw`
x="a b"; rm $\{(s: :)x}
x=a; rm $\{(f)x} $\{(U)x} "$\{(@)x}"
rm $\{(f)"$(rm a; echo b)"}
rm $\{$(rm a; echo d/b):h}
f=d/x; rm $\{$\{f}:h}
f=d/x; rm $\{f:s/x/y/} $f:s/x/y/ $\{f:gs/x/y/}
f=d/x; rm $\{f:A} $f:P $\{f:h1}
l=(a b); rm $\{l:#a} $\{l[(r)b]} $l[(i)b]
l=(a b); rm $\{^l}.x $^l.y
l=(a b); m=(a); rm $\{l:|m} $\{l:*m}
l=(a b); rm $#l $\{#l} $+l $\{+l}
l=(ab cd); rm $\{l[1][2]}
l=(a b); rm $l[$#l]
x=a; : $\{x::=b}; rm $x
rm $\{:-q}
x=a.ts; rm $\{x%.(ts|js)} $\{x/(a|b)/c}
typeset -A h; h=(k v); rm $h[k]
typeset -A h=(k v); rm $h
typeset -u x=a; rm $x
n=2; rm f{1..$n}
rm d/*(:t)
rm a.ts(e:'REPLY=q':)
rm a.ts(P:q:)
rm ***/login
rm =ls
for k v (a b) rm $k $v
for k v in a b; do rm $v; done
setopt extendedglob; rm ^a.ts
setopt extended_glob; rm *.ts~a.ts
setopt extendedglob; rm (#i)A.TS
setopt extendedglob; rm log[0-9]##
for f (*.ts) rm $f:r
l=(a b); shift l; rm $l[1]
l=(a b); l[1]=(); rm $l[1]
`;

/** In the lists, `⏎` is a new line, and `$\{` keeps JavaScript from reading `${`. */
export function formsIn(list) {
  const lines = list.trim().split('\n');
  return lines.map((line) => line.replaceAll('⏎', '\n').replaceAll('$\\{', '${'));
}
