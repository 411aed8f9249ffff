//! Makes an irreducible cycle reducible, with a guard block that becomes its only entry.
//!
//! The guard takes every edge from outside the cycle and every edge to the header, and a selector sends each on to
//! where it went. Two things follow, on which the fix relies:
//!
//! - Whatever dominated a use still does. No block of a cycle dominates an entry besides itself, and a block outside
//!   that dominates one entry dominates them all, so the paths that the guard adds avoid no definition.
//! - The header is the guard's last successor, so the search that defines cycles keeps its order and every other cycle
//!   keeps its blocks. Each use of the fix leaves at least one irreducible cycle fewer.

mod fresh_names;
mod llvm;
mod mlir;
mod routes;

use cyclens_syntax::Language;
use routes::Routes;

use crate::fix::{Fix, Site};

pub(crate) fn offer<'a>(site: &Site<'a>) -> Option<Fix<'a>> {
    let (code, tree) = (&site.code, &site.code.tree);
    let (flow, header) = site.changeable_block()?;
    let cycle = flow.cycles.innermost(header).filter(|&cycle| flow.cycles.header(cycle) == header && header != 0)?;
    let can_redirect = match tree.language {
        Language::Llvm => llvm::can_redirect,
        Language::Mlir => mlir::can_redirect,
        Language::Mir => return None,
    };
    let routes = Routes::new(flow, cycle, |edge| can_redirect(tree, flow, edge))?;
    let entries = code.labels(flow, flow.cycles.entries(cycle));
    let title = format!("Make the cycle reducible: route {entries} through a guard block");
    let region = flow.region;
    let fix = match tree.language {
        Language::Mir => return None,
        Language::Llvm => {
            let guard = llvm::Guard::plan(tree, flow, routes)?;
            site.patch(title, move |patch| guard.write(patch, region))
        }
        Language::Mlir => {
            let guard = mlir::Guard::plan(tree, flow, routes)?;
            site.patch(title, move |patch| guard.write(patch, region))
        }
    };
    Some(fix)
}

#[cfg(test)]
mod tests {
    use crate::testing::fixes::{check, not_offered};

    #[test]
    fn a_conditional_branch_hands_its_condition_to_the_guard() {
        check(
            "Make the cycle reducible: route %right and %left through a guard block",
            "
 define i32 @f(i1 %c) {
 start:
-  br i1 %c, label %left, label %right ; which first
+  br label %guard ; which first

-left:                                             ; preds = %right, %start
-  %l = phi i32 [ 1, %start ], [ %r, %right ]
-  br label %right
+left:                                             ; preds = %right, %guard
+  %l = phi i32 [ %guard.l, %guard ], [ %r, %right ]
+  br label %guard
+
+guard:                                            ; preds = %start, %left
+  %guard.entry = phi i1 [ %c, %start ], [ false, %left ]
+  %guard.l = phi i32 [ 1, %start ], [ poison, %left ]
+  %r = phi i32 [ 2, %start ], [ %l, %left ] ; carried
+  br i1 %guard.entry, label %left, label %right

 ; The header.
-right:                                            ; preds = %left, %start
-  %r = phi i32 [ 2, %start ], [ %l, %left ] ; carried
+right:                                            ; preds = %guard
   br i1 %c, label %left, label %done

 done:                                             ; preds = %right
   ret i32 %r
 }",
        );
    }

    #[test]
    fn a_switch_to_three_entries_needs_blocks_between() {
        check(
            "Make the cycle reducible: route %c, %a and %b through a guard block",
            "
 define void @f(i32 %guard) {
-\tswitch i32 %guard, label %a [ i32 1, label %b i32 2, label %c ]
+\tswitch i32 %guard, label %guard1 [ i32 1, label %guard1.to.b i32 2, label %guard1.to.c ]
 a:
 \tbr label %b
 b:
-\tbr label %c
+\tbr label %guard1
+guard1.to.b:
+\tbr label %guard1
+guard1.to.c:
+\tbr label %guard1
+guard1:
+\t%guard1.entry = phi i32 [ 0, %0 ], [ 1, %guard1.to.b ], [ 2, %guard1.to.c ], [ 2, %b ]
+\tswitch i32 %guard1.entry, label %a [
+\t  i32 1, label %b
+\t  i32 2, label %c
+\t]
 c:
 \tbr label %a
 }",
        );
    }

    #[test]
    fn mlir_entries_share_the_guards_arguments() {
        check(
            "Make the cycle reducible: route ^right and ^left through a guard block",
            "
 func.func @f(%c: i1, %n: i32, %x: f32) {
-  cf.cond_br %c, ^left(%n : i32), ^right(%x, %n : f32, i32)
+  %to_left = arith.constant true
+  %to_right = arith.constant false
+  %unread = ub.poison : f32
+  cf.cond_br %c, ^guard(%to_left, %n, %unread : i1, i32, f32), ^guard(%to_right, %n, %x : i1, i32, f32)
 ^left(%i: i32):
-  cf.br ^right(%x, %i : f32, i32)
+  cf.br ^guard(%to_right, %i, %x : i1, i32, f32)
+^guard(%guard_entry: i1, %guard_0: i32, %guard_1: f32):
+  cf.cond_br %guard_entry, ^left(%guard_0 : i32), ^right(%guard_1, %guard_0 : f32, i32)
 ^right(%y: f32, %j: i32):
   cf.br ^left(%j : i32)
 }",
        );
    }

    #[test]
    fn an_edge_that_cannot_be_redirected_rules_the_guard_out() {
        let cycle = "a:\n  br label %b\nb:\n  br label %a\n}";
        not_offered(
            "irreducible-cycle",
            &format!("define void @f(ptr %p) {{\n  indirectbr ptr %p, [label %a, label %b]\n{cycle}"),
        );
        let jump = "callbr void asm \"\", \"!i\"() to label %a [label %b]";
        not_offered("irreducible-cycle", &format!("define void @f() {{\n  {jump}\n{cycle}"));
        not_offered("irreducible-cycle", "func.func @f() {\n  acme.either ^a, ^b\n^a:\n  cf.br ^b\n^b:\n  cf.br ^a\n}");
    }
}
