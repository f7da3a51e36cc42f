// For the gradient method, a pack is one number.

typedef real Pack;
#define FOR_PACKS FOR_EACH
#define spread(a) (a)
#define load(at) (*(at))
#define store(at, a) (*(at) = (a))
#define least(a, b) smaller(a, b)
#define greatest(a, b) larger(a, b)
#define absolute(a) magnitude(a)
#define total(t, part) (part)
