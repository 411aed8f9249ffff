@resume = global ptr blockaddress(@numbered, %9)

define i32 @numbered(i1 %0, i32 %1) {
  switch i32 %1, label %3 [ i32 1, label %6
                            i32 2, label %6 ]
3:                                                ; preds = %2, %6
  %4 = phi i32 [ 0, %2 ], [ %7, %6 ]
  %5 = add i32 %4, 1
  br i1 %0, label %6, label %11
6:                                                ; preds = %2, %2, %3, %9
  %7 = phi i32 [ 1, %2 ], [ 1, %2 ], [ %5, %3 ], [ %10, %9 ]
  %8 = mul i32 %7, %7
  br label %3
9:
  %10 = add i32 %1, 2
  br label %6
11:
  ret i32 %1
}
