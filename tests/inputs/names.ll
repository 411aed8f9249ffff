; Every way in which LLVM IR can name something, for the tests of navigation and rename.

%0 = type { i32, ptr }
%1 = type { %0, i8 }
%"pair of words" = type { i64, i64 }

$shared = comdat any
$owner = comdat any

@0 = private constant i32 7
@1 = private constant ptr @0
@2 = private constant ptr @1
@shared = linkonce_odr global %1 zeroinitializer, comdat
@member = linkonce_odr global i8 0, comdat($shared)
@early = constant ptr blockaddress(@jump, %3)
@other.name = alias %1, ptr @shared

define i32 @jump(ptr, i32 %count) #0 {
  %2 = select i1 true, ptr %0, ptr blockaddress(@jump, %last)
  indirectbr ptr %2, [label %3, label %last]

3:                                                ; preds = %3, %1
  %4 = phi i32 [ 0, %1 ], [ %6, %3 ]
  call i32 @"odd name"(i32 %4, %"pair of words" zeroinitializer)
  %6 = add i32 %5, %count
  %7 = icmp eq i32 %6, 9
  br i1 %7, label %last, label %3, !llvm.loop !1

last:                                             ; preds = %3, %1
  %"the result" = phi i32 [ %6, %3 ], [ 1, %1 ]
  ret i32 %"the result"
}

@late = constant ptr blockaddress(@jump, %last)

define linkonce_odr i32 @"odd name"(i32 %0, %"pair of words" %1) comdat($owner) {
  %3 = alloca %0
  %4 = getelementptr %1, ptr @shared, i32 0, i32 1
  %5 = load i32, ptr @2
  %6 = call i32 @jump(ptr %3, i32 %5)
  ret i32 %6
}

define linkonce_odr void @owner() comdat {
  br i1 true, label %join, label %join
join:
  ret void
}

attributes #0 = { nounwind }

!notes = !{!0}
!0 = !{ptr @owner, !"text"}
!1 = distinct !{!1}

uselistorder_bb @owner, %join, { 1, 0 }
