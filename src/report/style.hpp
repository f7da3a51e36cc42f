#pragma once

#include <string_view>

namespace dfgm::report {

/// Charts are drawn at twice their usual size on screen, so that whole numbers are fine enough.
inline constexpr std::string_view style_sheet = R"(
:root { --ink: #1b2533; --soft: #5d6b7e; --rule: #e1e6ed; --red: #cf2e3c; --green: #1d8a55 }
* { box-sizing: border-box; print-color-adjust: exact }
body { max-width: 1280px; margin: 0 auto; padding: 28px 24px; background: #f5f7fa; color: var(--ink);
  font: 15px/1.45 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0 0 14px; font-size: 28px; letter-spacing: -.02em }
h2 { margin: 34px 0 10px; font-size: 20px }
p { margin: 6px 0 12px; max-width: 76em; color: var(--soft) }
footer { margin-top: 36px; color: var(--soft); font-size: 13px }
figure, .card, details { background: #fff; border: 1px solid var(--rule); border-radius: 8px }
.notice { margin: 14px 0; padding: 10px 14px; border-left: 4px solid #c98a12; border-radius: 4px;
  background: #fdf5e2 }
.notice.good { border-color: var(--green); background: #e7f5ed }
.notice.bad { border-color: var(--red); background: #fceaec }
.labelled { display: grid; grid-template-columns: 13em 1fr; margin: 3px 0; padding-left: 18px }
.notice.labelled { margin: 8px 0; padding-left: 14px }
.labelled p { grid-column: 2; margin: 2px 0 0 }
.card { margin: 10px 0; padding: 6px 14px; overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums;
  overflow-wrap: normal }
th { color: var(--soft); font-size: 13px; font-weight: 600; vertical-align: bottom }
th, td { padding: 5px 8px; text-align: right }
td { border-top: 1px solid var(--rule); white-space: nowrap }
th:first-child, td:first-child { text-align: left }
.grid { display: grid; gap: 10px; grid-template-columns: repeat(auto-fill, minmax(340px, 1fr)) }
.pair { display: flex; flex-wrap: wrap; gap: 10px; margin: 10px 0 }
.pair .card { margin: 0 }
.narrow { flex: 1 1 380px; display: grid }
.wide { flex: 2 1 720px; display: grid }
figure { min-width: 0; margin: 0; padding: 10px 12px 6px; break-inside: avoid }
figcaption { font-size: 14px }
figcaption span, summary span, small { color: var(--soft) }
small { float: right; font-size: 12px; line-height: 20px }
details { margin: 6px 0; padding: 0 14px }
details[open] { padding-bottom: 14px }
summary { padding: 9px 0; cursor: pointer }
summary span { margin-left: 10px; font-size: 14px }
.key { margin-right: 12px; color: var(--soft); font-size: 12px; display: inline-block }
.key i { display: inline-block; width: 14px; margin-right: 4px; border-top: 3px solid;
  vertical-align: middle }
.key .reference { border-top: 2px dotted }
.key .limit { border-top: 2px dashed }
svg { display: block; width: 100% }
text { fill: var(--soft); font-size: 21px; text-anchor: middle }
text.tag { fill: var(--ink); font-size: 17px; stroke: #fff; stroke-width: 4; paint-order: stroke }
text.end { text-anchor: end }
text.start { text-anchor: start }
path { fill: none; stroke: currentColor; stroke-width: 3; stroke-linejoin: round; stroke-linecap: round }
.rule { color: var(--rule); stroke-width: 2 }
.thin { stroke-width: 1.5 }
path.dots { stroke-width: 9 }
.reference { color: #39465a; stroke-width: 2; stroke-dasharray: 3 7 }
.limit { color: var(--red); stroke-width: 2; stroke-dasharray: 12 8 }
.solid, .tint { fill: currentColor }
.solid { stroke: none }
.tint { fill-opacity: .22; fill-rule: evenodd; stroke-width: 2 }
.faint { color: #a9c6e8 }
.alarm { color: var(--red) }
.c0 { color: #1f66b8 } .c1 { color: #e07b1a } .c2 { color: #1d8a55 } .c3 { color: #8a4fbf }
.c4 { color: #16a0b5 } .c5 { color: #d1508f } .c6 { color: #8c6239 } .c7 { color: #64748b }
.c8 { color: #a3a31c } .c9 { color: #12306b } .c10 { color: #6cb2f0 } .c11 { color: #63c28a }
@media (min-width: 1000px) {
  .roomy { grid-template-columns: 1fr 1fr }
  .roomy text { font-size: 15px; transform: translateY(-2px) }
  .roomy path { stroke-width: 2.2 }
  .roomy path.dots { stroke-width: 8 }
  .roomy > .card { margin: 0 }
  .roomy :is(.rule, .reference, .limit) { stroke-width: 1.4 }
}
.timeline td:first-child { max-width: 18em; overflow: hidden; text-overflow: ellipsis }
.timeline th { white-space: nowrap }
.timeline .strip { width: 100%; min-width: 260px; padding: 3px 28px 3px 14px }
.strip svg { height: 16px; overflow: visible }
td.strip svg { background: #f0f3f7 }
.strip text { font-size: 12px; font-weight: 400 }
)";

}  // namespace dfgm::report
