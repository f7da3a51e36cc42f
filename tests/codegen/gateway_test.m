% Run by gateway_test.cpp, which builds the gateways and writes the library's moves to moves.txt.
1;

function refuses(cause, call)
  try
    evalin('base', [call ';']);
  catch failure
    assert(~isempty(strfind(failure.message, cause)), '%s: %s', call, failure.message);
    assert(~isempty(strfind(failure.identifier, ':badArgument')));
    return;
  end
  error('%s was not refused', call);
end

moves = load('moves.txt');
c = loop_mex('init', [1.25 2], [5.5; 6]);
fresh = c;
[u, c, info] = loop_mex('step', c, [3.1 4], [3.5 4; 2 9], [7; 8]);
assert(u', moves(1, :), 1e-9);
assert(info.status, 'solved');
c = loop_mex('set_limits', c, 'input', [], [Inf -1]);
c = loop_mex('set_limits', c, 1, [], 30);
[u, c, info] = loop_mex('step', c, [NaN 4], [3; 5], 7, [3 2]);
assert(u', moves(2, :), 1e-9);
assert({info.status, info.rate_relaxed, info.fallback}, {'invalid_input', true, false});
[u, ~] = loop_mex('step', fresh, [3.1 4], [3.5 4; 2 9], [7; 8]);
assert(u', moves(1, :), 1e-9);
varied = loop_mex('set_limits', fresh, 'input', [], [Inf 1.9; Inf 1.5; Inf 1.2; Inf 1.4]);
[u, varied] = loop_mex('step', varied, [3.1 4], [3.5 4; 2 9], [7; 8]);
[inputs, outputs] = loop_mex('predict', varied);
assert([u'; inputs; outputs], moves(3:end, :), 1e-9);

s = qp_mex('init');
[x, s, info] = qp_mex('solve', s, [-2 -2], -Inf, 2);
assert([x', info.y, info.objective], [1 1 1 -3], 1e-5);
[x, s, info] = qp_mex('solve', s, [-2 -2], 3, 2);
assert({x, info.status}, {[NaN; NaN], 'infeasible'});

broken = c;
broken(100) = bitxor(broken(100), 1);
refuses('first argument', "loop_mex()");
refuses('first argument', "loop_mex(3)");
refuses('first argument', "loop_mex('a command that is much too long')");
refuses('c must be kept', "u = loop_mex('step', c, [3 4], [3 4], 7)");
refuses('the call is', "[u, c] = loop_mex('step', c, [3 4], [3 4])");
refuses('must be a state', "[u, c] = loop_mex('step', s, [3 4], [3 4], 7)");
refuses('must be a state', "[u, c] = loop_mex('step', broken, [3 4], [3 4], 7)");
refuses('must be a state', "[u, c] = loop_mex('step', double(c), [3 4], [3 4], 7)");
refuses('measurement is 1 x 3', "[u, c] = loop_mex('step', c, [3 4 5], [3 4], 7)");
for bad = {'single([3 4])', 'sparse([3 4])', '[3 4i]', '{3, 4}', '"ab"', 'ones(1, 1, 2)'}
  refuses('real, full matrix', ["[u, c] = loop_mex('step', c, " bad{1} ", [3 4], 7)"]);
end
refuses('reference is 5 x 2', "[u, c] = loop_mex('step', c, [3 4], ones(5, 2), 7)");
refuses('reference is 2 x 3', "[u, c] = loop_mex('step', c, [3 4], ones(2, 3), 7)");
refuses('disturbance is 0 x 0', "[u, c] = loop_mex('step', c, [3 4], [3 4], [])");
refuses('applied is 1 x 1', "[u, c] = loop_mex('step', c, [3 4], [3 4], 7, 1)");
refuses('must be finite', "loop_mex('init', [NaN 1])");
refuses('group must be', "c = loop_mex('set_limits', c, 3, [], 1)");
refuses('max has 2 rows', "c = loop_mex('set_limits', c, 'input', [], [1 1; 2 2])");
refuses('min <= max', "c = loop_mex('set_limits', c, 'rate', [1 1], [2 2])");
refuses('q is 1 x 1', "qp_mex('solve', s, 1, 0, 1)");
refuses('the call is', "qp_mex('solve', s)");
t = lazy_mex('update', lazy_mex('init'), [2 0; 0 1], [1 3]);
assert(lazy_mex('solve', t, [-2 -2], -Inf, 2), [14; 8] / 19, 1e-12);
refuses('A must be 1 x 2', "t = lazy_mex('update', t, [], [1; 3])");
refuses('symmetric and convex', "t = lazy_mex('update', t, [1 2; 2 1], [])");
disp('the gateways passed');
